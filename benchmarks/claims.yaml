# The tables of docs/results.md, which `python -m benchmarks.claims` fills in. Published figures are EERs on NIST data.

cv12:
  results: [cv12/ivector, cv12/ppr-best, cv12/topt-best, cv12/topt-lattice, cv12/ppr, cv12/ppr-gmm, cv12/topt,
            cv12/topt-random, cv12/talm, cv12/talm-bigram, cv12/sdc, cv12/neural, cv12/bottleneck, cv12/fusion]

tokenizers:
  claims:
    - {claim: "Parallel recognisers beat one (3.1)", system: cv12-papers/ppr-lm, against: pr-lm}
    - {claim: "SVMs beat n-gram models on long speech (3.2.3)", system: cv12-papers/ppr-four, against: ppr-lm}
    - {claim: "N-gram models beat SVMs on short speech", system: cv12-papers/ppr-lm, against: ppr-four, duration: 1}
    - {claim: "Trigrams beat bigrams (4.4.3)", system: cv12-papers/pr-topt-en_books, against: tokenizers-5}
    - {claim: "TOPTs beat their recogniser (Table 4.5)", published: "5.04, 7.71", system: cv12-papers/pr-topt-en_books, against: pr-en_books}
    - {system: deep4/pr-topt-en_books, against: pr-en_books}
    - {claim: "The same with exact counts", system: cv12/topt, against: ppr}
    - {claim: "Chosen phones beat random ones (our control)", system: cv12-papers/pr-topt-en_books, against: control-random}
    - {claim: "Margin is slightly better than information (Table 4.6)", published: "3.23, 3.87", system: cv12-papers/pr-topt-en_books, against: control-information}
    - {claim: "Merit beats Hamming distance alone (4.2.2)", system: cv12-papers/pr-topt-en_books, against: control-hamming}
    - {claim: "The best five beat the worst five (Table 4.3)", published: "6.25, 8.86", system: cv12-papers/pr-topt-en_books, against: control-worst}
    - {claim: "The union of the subsets loses little (Table 4.2)", published: "8.11, 7.71", system: deep4/control-union, against: pr-en_books}
    - {claim: "More than five TOPTs add nothing (4.4.2)", system: cv12-papers/tokenizers-12, against: tokenizers-5}
    - {claim: "Universal recognisers beat single ones (Table 4.4)", published: "6.46, 7.71", system: cv12-papers/pr-upr-merge, against: pr-en_books}
    - {published: "6.55, 7.71", system: cv12-papers/pr-upr-train, against: pr-en_books}
    - {published: "6.64, 7.71", system: cv12-papers/pr-upr-asm, against: pr-en_books}
    - {claim: "TOPTs beat their universal recogniser (Table 4.6)", published: "3.23, 6.46", system: cv12-papers/pr-topt-upr-merge, against: pr-upr-merge}
    - {published: "3.53, 6.55", system: cv12-papers/pr-topt-upr-train, against: pr-upr-train}
    - {published: "3.48, 6.64", system: cv12-papers/pr-topt-upr-asm, against: pr-upr-asm}
    - {claim: "Universal TOPTs beat those of one language (Table 4.5)", published: "3.23, 5.04", system: cv12-papers/pr-topt-upr-merge, against: pr-topt-en_books}
    - {claim: "Lattices beat the best path (Table 4.7)", published: "1.65, 3.23", system: cv12/topt-lattice, against: topt-best}
    - {claim: "Exact counts beat lattices (ours)", system: cv12/topt, against: topt-lattice}
    - {claim: "TALMs beat their recogniser (Tables 5.1, 5.2)", published: "5.65, 7.71", system: cv12-papers/pr-talm-en_books, against: pr-en_books}
    - {published: "1.91, 6.46", system: cv12-papers/pr-talm-upr-merge, against: pr-upr-merge}
    - {system: cv12-papers/pr-talm-upr-train, against: pr-upr-train}
    - {system: cv12-papers/pr-talm-upr-asm, against: pr-upr-asm}
    - {claim: "The same with exact counts", system: cv12/talm, against: ppr}
    - {claim: "TALMs beat as many TOPTs", published: "5.65, 6.25", system: cv12-papers/pr-talm-en_books, against: size-20}
    - {published: "1.91, 3.14", system: cv12-papers/pr-talm-upr-merge, against: merge-topt-50}
    - {claim: "Bigram grammars beat unigram ones (Table 5.3)", published: "1.71, 1.91", system: cv12-papers/talm-order-2, against: talm-order-1}
    - {system: deep4/talm-order-2, against: talm-order-1}
    - {claim: "Trigram grammars add nothing", published: "1.70, 1.71", system: cv12-papers/talm-order-3, against: talm-order-2}
    - {system: deep4/talm-order-3, against: talm-order-2}
    - {claim: "Weights on a TOPT's phones help (5.5.4)", system: cv12-papers/merge-topt-talm-100, against: merge-topt-100}

feedback:
  claims:
    - {claim: "Relevant utterances help short speech (Table 6.2)", published: "30.21, 31.25", system: cv12-papers/expanded-utterances, against: pr-en_books, duration: 3}
    - {claim: "Relevant clusters do (Table 6.3)", published: "30.06, 31.25", system: cv12-papers/expanded-clusters, against: pr-en_books, duration: 3}
    - {claim: "Subtracting irrelevant ones helps most (Table 6.4)", published: "28.67, 31.25", system: cv12-papers/expanded-contrast, against: pr-en_books, duration: 3}
    - {system: deep4/expanded-contrast, against: pr-en_books, duration: 1}
    - {system: deep4/expanded-contrast, against: pr-en_books, duration: 3}
    - {claim: "It does little for longer speech", published: "4.02, 4.08", system: deep4/expanded-contrast, against: pr-en_books}
    - {claim: "The same with exact counts", system: deep4/feedback-contrast, against: ppr, duration: 3}

selection:
  claims:
    - {claim: "Margin beats counts (Figure 7.2)", system: deep4/kept-margin-0_02, against: kept-counts-0_02}
    - {claim: "Chi-squared beats counts", system: deep4/kept-chi-squared-0_02, against: kept-counts-0_02}
    - {claim: "PCA is best with few features", system: deep4/kept-pca-500, against: kept-margin-0_02}
    - {claim: "Iterating is no better than one ranking", system: deep4/kept-iterative, against: kept-margin-0_02}
    - {claim: "The combination beats both (Figure 7.7)", system: deep4/kept-combined-0_1, against: kept-margin-0_1}
    - {system: deep4/kept-combined-0_1, against: kept-chi-squared-0_1}
    - {claim: "The mean difference cuts without loss (Table 7.2)", published: "2.10, 2.11", system: deep4/mean-difference-margin, against: trigrams}
    - {published: "2.08, 2.11", system: deep4/mean-difference-chi-squared, against: trigrams}
    - {claim: "Grown 4-grams help", published: "1.84, 2.11", system: deep4/four-grams, against: trigrams}

five:
  results: [cv12-papers/five-prlm, cv12-papers/five-sounds, cv12-papers/acoustic, cv12-papers/five-duration, cv12-papers/pitch,
            cv12-papers/with-sounds, cv12-papers/with-acoustic, cv12-papers/with-duration, cv12-papers/with-pitch,
            cv12-papers/five-logistic]

five-claims:
  claims:
    - {claim: "Bag-of-sounds adds to PRLM (Table 2)", published: "18.64, 20.37", system: cv12-papers/with-sounds, against: five-prlm, duration: 3}
    - {claim: "SDC adds to those", published: "16.66, 18.64", system: cv12-papers/with-acoustic, against: with-sounds, duration: 3}
    - {claim: "Duration adds on short speech", published: "15.94, 16.66", system: cv12-papers/with-duration, against: with-acoustic, duration: 3}
    - {claim: "So does pitch", published: "15.54, 15.94", system: cv12-papers/with-pitch, against: with-duration, duration: 3}

languages:
  languages: [cv12-papers/five-prlm, cv12-papers/with-pitch, cv12/ivector, cv12/fusion]

origins:
  origins: cv12-papers/pr-talm-upr-merge

sweeps:
  sweeps:
    Phones in each of 12 TOPTs: cv12-papers/size
    TOPTs of 20 phones: cv12-papers/tokenizers
    Phones in each TOPT of UPR-Merge: cv12-papers/merge-topt
    The same with TALM weights: cv12-papers/merge-topt-talm
    Share kept by counts: deep4/kept-counts
    Share kept by margin: deep4/kept-margin
    Share kept by chi-squared: deep4/kept-chi-squared
    Share kept by their combination: deep4/kept-combined
    Dimensions kept by PCA: deep4/kept-pca
    I-vectors without copies, by Gaussians and dimensions: cv12-papers/ivector-size
