"""The live card and the exported file in Firefox, which Playwright drives only in its own build."""

import pytest
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import bootwidget as bw
from harness.jupyter import KERNEL, PANEL, write_notebook
from lesson import CELL, DATA, assert_numbers, program


@pytest.fixture(scope="module")
def firefox():
    options = FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)  # pages reach loopback alone
    with Firefox(options, FirefoxService(program("geckodriver"))) as driver:
        driver.set_window_size(1366, 1000)
        yield driver


def find(driver, selector):
    def found(_):
        return driver.find_element(By.CSS_SELECTOR, f".bootwidget{selector}")

    return WebDriverWait(driver, 60).until(found)


def assert_shows(driver, **settings):
    find(
        driver, f"[data-state=done] [role=progressbar][aria-valuenow='{settings.get('B', 10_000)}']"
    )
    assert_numbers(find(driver, " [role=status]").text, **settings)


def lower(driver, name):
    """Move a slider down a stop, and return the number that it then reads."""
    slider = find(driver, f" input[aria-label='{name}']")
    slider.send_keys(Keys.ARROW_LEFT)
    return float(slider.get_attribute("aria-valuetext").replace(",", "").rstrip("%"))


def drive(driver):
    assert_shows(driver)
    find(driver, " input[aria-label=Percentile]").send_keys(Keys.SPACE)
    settings = {"method": "percentile", "level": lower(driver, "Confidence") / 100}
    settings["B"] = int(lower(driver, "Resamples"))
    assert_shows(driver, **settings)
    return settings


def test_jupyterlab(firefox, lab):
    write_notebook(lab.home / "firefox.ipynb", [CELL])
    firefox.get(f"{lab.url}/{lab.route.format(stem='firefox')}?token={lab.token}")
    ready = f"try {{ return {KERNEL}.connectionStatus === 'connected' }} catch {{ return false }}"
    WebDriverWait(firefox, 90).until(lambda _: firefox.execute_script(ready))
    firefox.execute_script(
        "jupyterapp.restored.then(() => jupyterapp.commands.execute('notebook:run-all-cells'))"
    )
    settings = drive(firefox)
    assert_shows(firefox, **settings, n=int(lower(firefox, "Sample size")))
    assert not firefox.find_element(By.CLASS_NAME, "bootwidget-still").is_displayed()
    firefox.execute_script(f"{PANEL}.sessionContext.shutdown()")
    find(firefox, "[data-state=disconnected]")


def test_the_exported_file(firefox, tmp_path):
    firefox.get(bw.bootstrap(DATA, seed=1).save(tmp_path / "card.html").as_uri())
    drive(firefox)
