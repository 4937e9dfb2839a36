# Start the local site with `python examples/poll/news_site.py`, then:
#   harvester poll examples/poll/sites.yaml
store: sqlite:///harvester.db
delay: 100ms
outputs:
  - stdout
  - jsonl: articles.jsonl
sites:
  # A home page. The feed that it advertises is read as well.
  - url: http://127.0.0.1:8765/
    name: harbour-times
    every: 2s

  # Company announcements. Some link to a PDF, and arrive with the feed's title, date and link.
  - url: http://127.0.0.1:8765/announcements.atom
    name: exchange
    every: 5s

  # A regulator's list of releases, read by selectors on a Quartz schedule.
  - url: http://127.0.0.1:8765/regulator/
    name: regulator
    cron: "0/10 * * * * ?"
    links: "ul.releases a"
    selectors: {body: "div.release"}
