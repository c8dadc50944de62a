# Order: intro, mdps, rank, aggregation, uchrl, regret, experiments, claims, own_mdp, own_agent,
# adaptive, teaching, slides, live; then reference/ notation, departures, library, api, building,
# performance, architecture.
format: jb-book
root: book/intro
parts:
  - caption: Reference
    chapters:
      - file: book/reference/api
