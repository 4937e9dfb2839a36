"""Which articles are one story. Those already stored are compared later, while polling."""

import sqlalchemy as sa
from alembic import op

from harvester.crawler.store.types import TABLE_OPTIONS, Blob, Hash, Serial

revision = "0003"
down_revision = "0002"


# MariaDB cannot roll back a CREATE or an ALTER, so each step must bear being run again.
def upgrade() -> None:
    if all(each["name"] != "story" for each in sa.inspect(op.get_bind()).get_columns("articles")):
        op.add_column("articles", sa.Column("story", Hash))
    op.create_index("articles_by_story", "articles", ["story", "seq"], if_not_exists=True)
    op.create_table(
        "story_sketches",
        sa.Column("article", Serial, sa.ForeignKey("articles.seq"), primary_key=True),
        sa.Column("sketch", Blob, nullable=False),
        if_not_exists=True,
        **TABLE_OPTIONS,
    )
    op.create_table(
        "story_keys",
        sa.Column("hash", Serial, primary_key=True, autoincrement=False),
        sa.Column("article", Serial, nullable=False),
        if_not_exists=True,
        **TABLE_OPTIONS,
    )
