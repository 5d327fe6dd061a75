# The tables of docs/phones.md, which `python -m benchmarks.phones` fills in.

errors:
  phone_errors: {cv12-phones/universal: [en_books, zh, am, ml]}

left-out:
  languages_left_out: cv12-phones/unseen

cv12:
  results: [cv12-phones/phonotactics, cv12-phones/universal, cv12-phones/universal-bigrams, cv12-phones/universal-topt,
            cv12-phones/universal-talm, cv12-phones/unseen, cv12-phones/unseen-bigrams]

copies:
  results: [cv12-copies/phonotactics]

text:
  from_text:
    languages: [ar, de, en, es, fa, hi, ru, ta, vi, zh]
    systems: [cv12-phones/universal-bigrams, cv12-phones/unseen-bigrams]

claims:
  claims:
    - {claim: "TOPTs beat their universal recogniser (Table 4.6)", published: "3.53, 6.55", system: cv12-phones/universal-topt, against: universal}
    - {system: world-phones/world-topt, against: universal}
    - {claim: "TALMs beat it (Table 5.2)", system: cv12-phones/universal-talm, against: universal}
    - {claim: "Chosen phones beat random ones (our control)", system: cv12-phones/universal-topt, against: universal-random}
    - {system: world-phones/world-topt, against: universal-random}
    - {claim: "A steadier ranking chooses better (ours)", system: cv12-phones/universal-effect, against: universal-topt}

agreement:
  agreement: [cv12-phones/universal, world-phones/universal]

ready:
  added_to_ready: ready-fast
