"""Rules that overrule the scores. Each returns the blocks that it would keep or drop, if any.

`selection.RULES` gives their order. A threshold that only one rule needs stands beside that rule.
"""
