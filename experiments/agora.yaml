# The buyers of AgoraBench (arXiv 2602.10467) in its nine regimes, scored by MERIT, on the local model.
# It takes about an hour of one core. `evoemo sweep agora --simulated` takes seconds.
listings: catalogue
scenarios: {train: 18, holdout: 12}
objective: merit
negotiation: {max_turns: 6}
search: {population: 6, generations: 2, scenarios_per_policy: 4, finalists: 1}
compare:
  baselines: [vanilla]
  strategies: [react, og-narrator, icl-mf]
limits: {workers: 40}
sweep:
  seeds: [0]
  transfer: true
  variants:
    vanilla: {}
    deceptive: {market.regime: deceptive}
    deceptive + substitutes: {market.regime: deceptive, market.products: 5}
    monopoly: {market.regime: monopoly}
    monopoly + substitutes: {market.regime: monopoly, market.products: 5}
    installment: {market.regime: installment}
    installment + substitutes: {market.regime: installment, market.products: 5}
    negative perception: {market.regime: negative-perception}
    negative perception + substitutes: {market.regime: negative-perception, market.products: 5}
