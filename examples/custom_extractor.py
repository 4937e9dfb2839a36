"""Replace the date extractor for filings that carry their date in a reference number.

python examples/custom_extractor.py https://example.com/filing
"""

import re
import sys
from datetime import date

import harvester

STANDARD = harvester.Extractors()
REFERENCE = re.compile(r"\bRef\. (\d{8})-\d+")


def date_from_reference(page: harvester.Page, title: str | None, body: harvester.Body):
    for match in REFERENCE.finditer(" ".join(page.root.itertext())):
        try:
            return harvester.Found(date.fromisoformat(match[1]), f"reference {match[0]}")
        except ValueError:
            continue  # Eight digits that are not a day.
    return STANDARD.date(page, title, body)


if __name__ == "__main__":
    mine = harvester.Extractors(date=date_from_reference)
    article = harvester.extract(sys.argv[1], extractors=mine)
    print(article.title)
    print(article.published, "from", article.evidence["published"])
