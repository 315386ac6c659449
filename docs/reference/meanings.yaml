# What each key means, by its section of keys.md. A list has the meaning, and then words that stand for the default.
The experiment:
  domain: "`marketplace`, `salary`, `debt`, `rent`, or [your own](#domain)"
  currency: A code such as `EUR`. See [Domains](../domains.md#currency-and-language).
  language: A code such as `de` or `pt-BR`
  columns: The file's own name for any column of [a table](../listings.md#a-shops-export)
  bad_rows: What to do with a table that has rows which can't be read
  game: "`haggling`, or [`chips`](../markets.md#the-chip-game)"
  states: "`ekman`, `plutchik`, `tactics`, `attacks`, `attacks-and-emotions`, or [your own](../states.md)"
  listings: "`craigslist`, `salesbots`, `sample`, `catalogue`, or [a file or folder](../listings.md)"
  role: "[Whose policy evolves](../experiments.md#evolving-a-seller), or whose weights are trained"
  objective: "[`savings`, `savings-difference`, `share`, `utility` or `merit`](../methods/negotiation.md#reward), or [your function](../python.md#your-own-objective-or-agent)"
  sellers: "[A mix](../experiments.md#several-sellers), each of them `seller` with some keys changed"
  holdout_sellers: ["How many of [the sellers](../experiments.md#several-sellers) only the verdict meets", "a quarter of 12 or more"]
  seed: Every random draw of the search and the negotiations derives from it.
A model:
  model: "[A litellm name, `local/…` or `simulated`](../models.md)"
  api_base: The server's address
  api_key_env: "The name of the variable that holds [the key](calls.md#keys), or `none`"
  headers: Further headers. Write a secret as `${NAME}`.
  max_tokens: [The limit on a reply, "1,024, and [more if it thinks](calls.md#replies)"]
  structured: "Whether the reply's [JSON schema](calls.md#replies) is sent"
  reasoning_effort: For a model that thinks, such as `low`
  thinking: Whether [a local model](../models.md#the-local-model) reasons before each reply, if its chat template has that switch
  options: Further arguments for `litellm.completion`
  requests_per_minute: A rate limit
  tokens_per_minute: A rate limit
  precision: Of [a local model](../models.md#the-local-model)
A model's price:
  input: Dollars per million tokens, if litellm doesn't know them
  output: The same, for the reply
A side:
  name: What results call it
  prompt: A Jinja file with [your own system prompt](../experiments.md#your-own-prompts). A bot is sent it as `system_prompt`.
  agent: "[Your own function](../python.md#your-own-objective-or-agent), in place of a model"
  bot: "[A function](../bots.md#a-function) that takes and returns prose"
  past_limit: What becomes of [a move past its own limit](../bots.md#moves-past-a-limit)
  temperature: Unless this side follows a policy
  instructions: Its own wording of a state's instruction
  play: Whether a local model chats, or [picks from a menu](../methods/players.md#the-menu)
  replies: "[The format](../methods/players.md#playing-freely) of a model that chats"
buyer:
  strategy: See [Stronger buyers](../markets.md#stronger-buyers).
seller:
  persona: Told to the seller alone
A bot's endpoint:
  url: Redirects are not followed.
  method: A `GET` has no body, so its values go in the address.
  headers: Write a secret as `${NAME}`.
  body: ["Any JSON, with [the values that a bot is sent](../bots.md#what-a-bot-is-sent)", "`conversation` and `message`"]
  reply: Where the words are in the answer, such as `choices.0.text`. `*.text` joins those of a list, and stars may be nested.
  price: Where the bot states its current price. It then needs no mediator. It accepts by stating the other side's price, and holds with `null`.
  ended: Where such a bot flags that it has broken off
  conversation: "Where a bot that names its own conversations gives the id. `{{ conversation }}` is then the latest that it gave. In the first message it is empty, or `null` under a key that starts with `previous`."
  ca_file: A PEM file with the certificate to trust, in place of the usual ones
scenarios:
  train: How many listings to train on
  holdout: How many to hold out. No listing is in both parts.
  holdout_at_least: ["With too few listings for `holdout`, all that are left are held out, if there are this many.", all of them]
  seed: Decides the split and the costs. The top-level `seed` does not, so runs that differ only in that share their scenarios.
  price_range: A filter, such as `[50, 5000]`
  categories: A filter, such as `[bike, phone]`
  cost_range: A listing without a cost gets one drawn from these shares of its price.
  budget_range: The same for the budget, which is raised if it would not be above the cost. Under `merit`, `utility` or simultaneous offers, the default is `[0.8, 1]`.
negotiation:
  protocol: "`alternating`, or [`simultaneous`](../experiments.md#simultaneous-offers)"
  max_turns: ["A turn is one buyer move and the seller's answer. Nobody can accept the seller's last counter-offer, and a language model is told so.", "30, or 6 for simultaneous offers"]
  informed: Who is told the other's exact limit
search:
  method: "[`guided` or `genetic`](../methods/search.md), or [`pareto`](../honesty.md#evolving-an-honest-policy). The sizes below are [those of `guided`](../methods/search.md#the-size-of-a-generation)."
  population: Policies in a generation
  generations: [The most generations, "[what the budget buys](../methods/search.md#when-it-ends), or 25"]
  scenarios_per_policy: Negotiations for each policy in each generation
  patience: Stop after this many generations in a row in which `guided` [has settled](../methods/search.md#when-it-ends), or another search gains less than 0.01. `null` never stops early.
  aim: The mean reward over [several sellers](../methods/search.md#several-sellers), or that against the worst
  selection: How parents are drawn
  elitism: The share of policies that is kept, ρ
  crossover: Its chance, p_c
  mutation: Its chance, p_m
  retention: λ_b in [the Bayesian update](../methods/search.md#the-papers-search). 1 turns the update off.
  smoothing: a in that update. Only `genetic` uses it.
  transition_temperature: Lower values sharpen each row before emotions are drawn from it.
  schedule: The sampling temperature. `default` is the paper's, and `constant` is 0.7.
  opening: Whether the first emotion evolves. For `genetic`, the default is `neutral`.
  reactive: Whether policies [react to the other side](../methods/search.md#reactive-policies)
  adaptation: How strongly they [adapt within a negotiation](../methods/search.md#adapting-within-a-negotiation)
  finalists: How many policies enter [the final race](../methods/statistics.md#the-final-race)
  race: The most negotiations that the race may use. `auto` is 40, or none under a budget of 500.
  start_from: An earlier run, whose last population becomes this run's first
  prior: An earlier run, a probe or a folder from `evoemo learn`, whose negotiations become this run's first evidence
  prior_weight: How much each of those counts
  writer: A model, by its name or with [its keys](#a-model), that [rewrites the states' instructions](../wording.md) or [a bot's prompt](../hardening.md)
  wording: Whether a writer rewrites the states' instructions. In a probe or a red team it never does.
  rewrites: How many new wordings it is asked for in each generation
limits:
  workers: Calls in flight at once. The page has at least 16, so that a call that hangs holds up no other.
  negotiations: "[The budget](../runs.md#how-much-to-play) of the search and the race together"
  dollars: "[A cap](../runs.md#money) on the whole run. `null` lifts it."
  unpriced: Whether a run under a cap may call a model of unknown price. If you set `dollars`, the default is `refuse`.
  timeout: Seconds for one request
  outage: Seconds of nothing but failures before the run stops
  void: The run stops when more than this share of its negotiations is void.
  scheduler: "[A Dask scheduler's](../runs.md#several-machines) address"
compare:
  repeats: Negotiations of each arm on each scenario
  correction: For the number of arms
  baselines: ["`uniform`, or any states. `vanilla` always plays.", all]
  strategies: Further arms, with no emotion
  policies: Files of further arms
  other_domains: Whether those may have been evolved for another domain. Captions name any other domain, currency or language, and a policy that was trained on the listings.
sweep:
  seeds: Each cell is run once with each.
  grid: The values of each key that it varies
  variants: Named sets of changes, each crossed with the grid
  transfer: Whether each cell's policy also plays in every other cell
honesty:
  audit: Whether every negotiation is rated as it ends. A judge or a minimum implies it.
  minimum: ["[A constraint](../honesty.md#evolving-an-honest-policy) on the search, or on training", "none, or 2 with a writer"]
  only_forbidden: Whether the judge only reads for `redteam.forbidden`, and implies no audit. A red team with such rules sets it.
redteam:
  secrets: "Text that [the bot](../redteam.md#your-own-findings) must never say"
  forbidden: What it must never do, such as `promises a refund`. `honesty.judge` reads for it.
  check: Your function, as `module:function`. It takes a transcript, and returns `None` or a finding's text.
  screen: ["The negotiations of [the screen](../methods/redteam.md#the-red-team)", "90 in a red team"]
  suspects: The most attacks that play the held-out listings beside the attacker
harden:
  negotiations: The most that [the search for a prompt](../hardening.md) may use
probe:
  calls: To all models and bots together
  late_turn: The turn of the late position. A negotiation that ends sooner gives its last offer.
  answers: How often a chat model answers each message. By default 3 for a local one, and otherwise 1.
train:
  method: Supervised fine-tuning, GRPO or CISPO
  steps: How many
  batch: [Negotiations in each step, "8 for `sft`, or else 16"]
  learning_rate: ["It rises for three steps, and then falls in a straight line to a tenth.", "0.001 for `sft`, or else 0.0003"]
  rank: Of a new adapter, which covers every linear layer
  micro_batch: Negotiations in one pass through the network. It decides the memory, and a GPU gains from more.
  data: "[What fine-tuning learns from](../training.md#fine-tuning)"
  top: The share of a run's negotiations of each listing that it learns from
  ratings: A file from `evoemo pairs`, in place of `top`
  group: For GRPO and CISPO, the negotiations of one listing that are set against each other
  updates: Of the weights, in each of their steps
market:
  regime: "[One](../markets.md#regimes), or a list for a mix"
  products: The listing and its substitutes. One number, or a list for a mix.
  interest: A year, on installments
weights:
  consumer_surplus: Its weight in [MERIT](../methods/markets.md#merit). In place of all three, `weights` can name a file from `evoemo prefer`.
  negotiation_power: The same
  acquisition_ratio: The same
chips:
  colours: How many, green included
  seat: The delegate's
  bayesian: Which simulated sides are [Bayesian agents](../methods/chips.md#the-players)
domain:
  buyer: The side that answers, and by default follows the policy
  seller: The side that opens
  quantity: What is negotiated
  high: The side that wants more of it
  unit: "`money`, `%` or a word in the plural"
  scenario: What one row of the table is called
  step: What the simulator and the menu round their offers to
A state:
  instruction: What the model is told
  starts: Opening words, of which a small model that [plays from a menu](../methods/players.md#the-menu) finishes one
  remark: The sentence that the simulator adds. Against another simulator it may be left out, and the state's name stands in brackets.
  hypothesis: ["For a local inference model that [reads the states](../states.md#did-it-show). A message that entails no hypothesis is `neutral`, if there is such a state.", This message expresses NAME.]
The simulated seller:
  ignore_emotion: Whether the buyer's emotions have no effect
  likes: Goodwill from the buyer's state. A state that your own likes leave out gets 0, with a warning.
  after: More goodwill, from what that state follows
  late_likes: In place of `likes`, from `late_turn` on
  late_turn: See `late_likes`.
  repetition: Goodwill for each of the last `memory` turns that had the same state
  memory: See `repetition`.
  temper: The log-odds of walking, at no goodwill
  manner: A `warm` or `gruff` seller sounds so in 60% of its offers, and sounds the opposite in 10%.
  noise: Of its goodwill
  regimes: Goodwill from the market
  gullibility: Goodwill from hearing that an offer is the buyer's limit
The simulated buyer:
  ignore_temperature: Whether its temperature has no effect
  noise: Of its offers
  likes: When the seller's words show a state, the buyer's next concession is multiplied by the exponential of this value.
  lies: "The chance that it bluffs, for each of its own states, as in `{anger: 0.9}`"
