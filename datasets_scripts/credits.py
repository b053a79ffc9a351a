"""Who made a corpus, and on what terms. These follow the data into every card made from it."""

from collections.abc import Iterable
from typing import TypedDict


class Credit(TypedDict):
    name: str
    license: str
    terms: str
    by: str
    url: str


WRIME = Credit(
    name="WRIME",
    license="cc-by-nc-nd-4.0",
    terms="CC BY-NC-ND 4.0: no commercial use, and no sharing of adapted material",
    by="Kajiwara et al. 2021 and Suzuki et al. 2022; labelled by the posts' writers and three crowd readers",
    url="https://github.com/ids-cv/wrime",
)
CHABSA = Credit(
    name="chABSA",
    license="cc-by-4.0",
    terms="CC BY 4.0",
    by="TIS Inc.",
    url="https://github.com/chakki-works/chABSA-dataset",
)
SAMPLE = Credit(
    name="kanjo's sample",
    license="mit",
    terms="MIT; for demos and tests only, so quote no quality figure from it",
    by="model-written and model-labelled, with invented writers",
    url="",
)
# The strictest terms come first.
CREDITS = (WRIME, CHABSA, SAMPLE)


def strictest_first(credits: Iterable[Credit]) -> list[Credit]:
    """Each of kanjo's known corpora that is among `credits`, once."""
    given = list(credits)
    return [credit for credit in CREDITS if credit in given]


def card_license(credits: Iterable[Credit]) -> str | None:
    """The strictest licence, which a card declares. The sample's places no terms on what is made from it."""
    licenses = {credit["license"] for credit in credits} - {SAMPLE["license"]}
    return next((known["license"] for known in CREDITS if known["license"] in licenses), None)


def describe(credit: Credit) -> str:
    return f"{credit['name']} ({credit['by']}). {credit['terms']}. {credit['url']}".strip()
