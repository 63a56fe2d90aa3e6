# `fit` under two arms, with SmolLM3-3B on llama.cpp's server. docs/performance.md has the outcome.
name: family
models:
  small: &small
    model: smollm3-3b
    baseUrl: http://127.0.0.1:11600/v1
    toolCalls: text
    concurrency: 4
    params: { temperature: 0.6, max_tokens: 500 }
  # Left to itself, a model this small writes on after its last marker until it is cut off.
  small-rewriting:
    <<: *small
    params:
      temperature: 0.6
      max_tokens: 500
      grammar: 'root ::= "<<<FILE path=pick-lists/SKILL.md>>>\n" (([^<\n] [^\n]*)? "\n")+ "<<<END>>>"'
skill: skill/pick-lists
tasks:
  [
    tasks/birds,
    tasks/cheeses,
    tasks/cities,
    tasks/colours,
    tasks/fabrics,
    tasks/fruits,
    tasks/grains,
    tasks/instruments,
    tasks/languages,
    tasks/metals,
    tasks/planets,
    tasks/rivers,
  ]
experiments:
  - { kind: fit, name: meta, arm: meta, executor: small, rewriter: small-rewriting, rounds: 2, trials: 3, seed: 1 }
  - {
      kind: fit,
      name: no-meta,
      arm: no-meta,
      executor: small,
      rewriter: small-rewriting,
      rounds: 2,
      trials: 3,
      seed: 1,
    }
limits: { steps: 1 }
budget: { tokens: 150000 }
