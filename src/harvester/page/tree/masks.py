"""The sets of roles that tell the story from the rest of its page.

`CHROME` and `TRIMMINGS` feed the body's model: changing them, or their parts, means retraining it.
"""

from harvester.page.tree.roles import Role

# What is not the story, from the narrowest set to the widest.
# Boxes with text of their own, in which any date or name belongs to something else.
FOREIGN = Role.COMMENT | Role.RELATED | Role.SIDEBAR | Role.CONSENT | Role.PROMO | Role.POPUP
# With the landmarks around a story, which may still hold its date, byline or tags.
ELSEWHERE = FOREIGN | Role.NAV | Role.FOOTER | Role.ASIDE
# All that the site adds, wherever it stands.
CHROME = ELSEWHERE | Role.SHARE | Role.ADVERT | Role.HIDDEN

# What sites set in among a story's paragraphs, with text and pictures that are not the story's.
INSERTS = Role.RELATED | Role.SHARE | Role.ADVERT | Role.PROMO | Role.BYLINE
NOT_A_STANDFIRST = FOREIGN | Role.CAPTION | Role.BYLINE

# The story's frame, and the parts of a story that are not its text.
STORY_FRAME = Role.ARTICLE | Role.STORY | Role.MAIN
DATELINE = Role.DATE | Role.BYLINE | Role.META
TRIMMINGS = (
    DATELINE | Role.CAPTION | Role.TAGS | Role.TEASER | Role.FORM | Role.CONTENTS | Role.BUTTON
)
# Text that is taken as it stands, whatever it says and however often.
VERBATIM = Role.CODE | Role.TABLE
