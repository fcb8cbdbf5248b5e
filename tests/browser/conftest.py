import pytest
from card_page import CardPage
from playwright.sync_api import expect


@pytest.fixture
def open_card(nb):
    """For a notebook whose second cell shows `w = eval(call)`."""

    def finished_card(arguments):
        nb.execute(f"call = {f'bw.explore({arguments}, B=1000, seed=1)'!r}")
        nb.run(1)
        card = CardPage(nb.cards.first)
        card.done()
        return card

    yield finished_card
    nb.execute("w.close()")
    expect(nb.cards).to_have_count(0)
    assert nb.errors == []
