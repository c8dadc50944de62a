# Order: intro, mdps, rank, aggregation, uchrl, regret, experiments, claims, own_mdp, own_agent,
# adaptive, teaching, slides, live; then reference/ notation, departures, library, api, building,
# performance, architecture.
format: jb-book
root: book/intro
parts:
  - caption: The paper
    chapters:
      - file: book/mdps
      - file: book/rank
      - file: book/aggregation
      - file: book/uchrl
      - file: book/regret
      - file: book/repairs
  - caption: Beyond the paper
    chapters:
      - file: book/own_mdp
      - file: book/own_agent
      - file: book/adaptive
  - caption: Reference
    chapters:
      - file: book/reference/own
      - file: book/reference/api
      - file: book/reference/building
