"""The scales that the rules share."""

# A block's score: how sure the model is that it belongs to the story.
CONCEIVABLE = 0.1
EVEN_ODDS = 0.5
LIKELY = 0.7
SURE = 0.9
CERTAIN = 0.95

# The size of a text, in letters.
PHRASE = 40
LINE = 60
PARAGRAPH = 80
LONGEST_HEADING = 100
LONGEST_LABEL = 150
LONGEST_NOTE = 200
LONGEST_ASIDE = 300
ENOUGH_STORY = 150

# How much of a block's text is in links.
PARTLY_LINKED = 0.4
HALF_LINKED = 0.5
MOSTLY_LINKED = 0.6
NEARLY_ALL_LINKED = 0.8
ALL_LINKED = 0.95
