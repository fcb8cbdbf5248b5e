"""The kinds of analysis that a card must lay out, as the arguments of `bw.explore`."""

SETUP = """
import numpy as np, pandas as pd, plotly.data, bootwidget as bw
tips, iris, world = plotly.data.tips(), plotly.data.iris(), plotly.data.gapminder()
rng = np.random.default_rng(0)
trial = pd.DataFrame({
    "page": np.repeat(["new", "old"], 600),
    "bought": rng.random(1200) < np.repeat([0.16, 0.11], 600),
    "wait": pd.to_timedelta(rng.lognormal(size=1200), unit="h"),
    "store": rng.integers(130, size=1200),
    "region": rng.choice(["North-east and the outlying islands", "South", "West"], 1200),
})
trial["when"] = pd.Timestamp("2024-01-31") + 20 * trial.wait
minutes = [9, 14, 17, 21, 24, 30, 38, 55]
"""

ANALYSES = {
    "column": "tips.tip",
    "table": "tips, name='tips'",
    "whole sentence": "tips, name='tips', compare='smoker', by='time', cluster='size'",
    "population": "bw.population('exponential'), n=20",
    "proportion": "trial.bought[:60]",
    "lift": "trial, columns='bought', compare='page', baseline='old', contrast='lift'",
    "groups": "world[world.year > 1990], 'median', columns='lifeExp', by='continent'",
    "many groups": "trial, columns='wait', by=trial.store.astype('category'), term='99'",
    "long names": "trial, columns='bought', compare='page', by='region'",
    "metrics": "trial, {'conversion': ('bought', 'mean'), 'wait': ('wait', 'median'), "
    "'store': ('store', 'mean')}, compare='page'",
    "lifts": "trial, columns=['bought', 'wait', 'store'], compare='page', contrast='lift'",
    "correlation": "tips, 'correlation', columns=['total_bill', 'tip']",
    "slope": "tips, 'tip ~ total_bill'",
    "slope by group": "tips, 'tip ~ total_bill', by='day'",
    "categories": "iris, 'petal_length ~ sepal_length * species'",
    "durations": "trial, columns='wait', compare='page'",
    "dates": "trial, columns='when', by='region'",
    "ECDF": "tips, bw.ecdf(), columns='tip', by='time'",
    "ROC": "tips.assign(big=tips['size'] > 2), bw.roc(), columns=['big', 'total_bill']",
    "trends": "world[world.continent < 'Asia'], columns='lifeExp', by='year', compare='continent'",
    "maximum": "bw.population('uniform'), 'max', n=20, method='percentile'",
    "folded method": "minutes, 'sd', method='bca'",
}
