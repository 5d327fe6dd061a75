# The published figures that the target `papers` sets ours beside. The systems are in config.yaml.

introduction: >-
  Each cell is our figure on the corpora that `folders` names, with the published one in brackets. They are closed-set
  EERs in per cent, unless the title says otherwise. Throughout, Kaldi stands for HTK and liblinear for SVMlight, and
  the GMM back end's ratios are calibrated. Without OHSU, lre07 trains on the segments of LRE 2005.

substitutions:
  A: The SDC models have 512 Gaussians, not 2,048, and are scored on the background model's alignment.
  D: Each language's duration models are adapted from those of all languages.
  G: 4-grams grow from a twentieth of the trigrams, and all lower orders are kept.
  H: The English recogniser trained on OGI stands for the Hungarian one from Brno.
  K: There is no Korean recogniser, as OGI has no phone labels for Korean.
  M: Tokenizers are chosen by the thesis's merit, not by Hamming distance alone.
  P: Pitch flux is our reconstruction.
  R: English, Japanese and Mandarin are trained on OGI's one to three hours with 6 Gaussians, not on 70 to 150 with 32.
  T: Trigram grammars weigh each language's 50 best phones, not all.
  U: Without the folder `ogi22`, the untranscribed speech is that of OGI's 11 languages.

tables:
  - title: "Thesis, Table 4.2: the union of the subsets"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    lines:
      - {label: English, system: paper-pr-paper-en, published: [5.63, 7.71, 10.51], marks: R}
      - {label: Union of its TOPTs, system: paper-union, published: [5.84, 8.11, 10.83], marks: R}

  - title: "Thesis, Table 4.3: the five best and the five worst TOPTs, bigrams"
    columns: [[lre96, 30], [lre03, 30]]
    lines:
      - {label: English best, system: paper-five-of-paper-en-merit, published: [4.63, 6.25], marks: R}
      - {label: English worst, system: paper-five-of-paper-en-worst, published: [6.71, 8.86], marks: R}
      - {label: Hindi best, system: paper-five-of-paper-hi-merit, published: [6.67, 7.65]}
      - {label: Hindi worst, system: paper-five-of-paper-hi-worst, published: [6.83, 9.54]}
      - {label: Korean best, published: [5.21, 7.29], marks: K}
      - {label: Korean worst, published: [6.97, 8.55], marks: K}
      - {label: Mandarin best, system: paper-five-of-paper-ma-merit, published: [4.59, 6.77], marks: R}
      - {label: Mandarin worst, system: paper-five-of-paper-ma-worst, published: [5.18, 7.38], marks: R}
      - {label: Japanese best, system: paper-five-of-paper-ja-merit, published: [4.69, 6.75], marks: R}
      - {label: Japanese worst, system: paper-five-of-paper-ja-worst, published: [5.55, 8.12], marks: R}
      - {label: German best, system: paper-five-of-paper-ge-merit, published: [5.95, 8.18]}
      - {label: German worst, system: paper-five-of-paper-ge-worst, published: [8.55, 11.05]}
      - {label: Spanish best, system: paper-five-of-paper-sp-merit, published: [5.60, 7.59]}
      - {label: Spanish worst, system: paper-five-of-paper-sp-worst, published: [6.29, 8.80]}

  - title: "Thesis, Table 4.4: single recognisers"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    lines:
      - {label: English, system: paper-pr-paper-en, published: [5.63, 7.71, 9.32], marks: R}
      - {label: Hindi, system: paper-pr-paper-hi, published: [8.33, 10.83, 11.41]}
      - {label: German, system: paper-pr-paper-ge, published: [7.26, 9.22, 12.36]}
      - {label: Korean, published: [6.73, 8.05, 10.76], marks: K}
      - {label: Spanish, system: paper-pr-paper-sp, published: [8.93, 10.93, 13.96]}
      - {label: Japanese, system: paper-pr-paper-ja, published: [5.89, 8.66, 9.79], marks: R}
      - {label: Mandarin, system: paper-pr-paper-ma, published: [5.37, 7.97, 9.38], marks: R}
      - {label: UPR-Merge, system: paper-pr-paper-merge, published: [4.14, 6.46, 8.39], marks: KR}
      - {label: UPR-Train, system: paper-pr-paper-pooled, published: [4.41, 6.55, 8.52], marks: U}
      - {label: UPR-ASM, system: paper-pr-paper-asm, published: [4.90, 6.64, 9.74], marks: U}

  - title: "Thesis, Table 4.5: five trigram TOPTs from each"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    lines:
      - {label: English, system: paper-topt-paper-en, published: [3.75, 5.04, 5.64], marks: R}
      - {label: Hindi, system: paper-topt-paper-hi, published: [4.52, 6.23, 7.74]}
      - {label: German, system: paper-topt-paper-ge, published: [4.25, 6.27, 8.20]}
      - {label: Korean, published: [4.40, 6.04, 7.13], marks: K}
      - {label: Spanish, system: paper-topt-paper-sp, published: [5.54, 8.06, 9.04]}
      - {label: Japanese, system: paper-topt-paper-ja, published: [3.66, 5.47, 6.36], marks: R}
      - {label: Mandarin, system: paper-topt-paper-ma, published: [2.85, 4.30, 5.68], marks: R}
      - {label: UPR-Merge, system: paper-topt-paper-merge, published: [2.20, 3.23, 4.64], marks: KR}
      - {label: UPR-Train, system: paper-topt-paper-pooled, published: [2.27, 3.53, 5.23], marks: U}
      - {label: UPR-ASM, system: paper-topt-paper-asm, published: [2.91, 3.48, 6.78], marks: U}
      - {label: Fusion, system: paper-fusion, published: [1.27, 1.42, 2.73], marks: KRU}

  - title: "Thesis, Table 4.6: universal recognisers"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    lines:
      - {label: UPR-Merge, system: paper-pr-paper-merge, published: [4.14, 6.46, 8.39], marks: KR}
      - {label: Its TOPTs by margin, system: paper-topt-paper-merge, published: [2.20, 3.23, 4.64], marks: KR}
      - {label: Its TOPTs by information, system: paper-information-paper-merge, published: [2.58, 3.87, 4.75], marks: KR}
      - {label: UPR-Train, system: paper-pr-paper-pooled, published: [4.41, 6.55, 8.52], marks: U}
      - {label: Its TOPTs by margin, system: paper-topt-paper-pooled, published: [2.27, 3.53, 5.23], marks: U}
      - {label: Its TOPTs by information, system: paper-information-paper-pooled, published: [2.46, 3.70, 5.36], marks: U}
      - {label: UPR-ASM, system: paper-pr-paper-asm, published: [4.90, 6.64, 9.74], marks: U}
      - {label: Its TOPTs by margin, system: paper-topt-paper-asm, published: [2.91, 3.48, 6.78], marks: U}
      - {label: Its TOPTs by information, system: paper-information-paper-asm, published: [2.97, 3.56, 7.01], marks: U}

  - title: "Thesis, Table 4.7: TOPTs of UPR-Merge"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    marks: KR
    lines:
      - {label: Best path, system: paper-topt-paper-merge, published: [2.20, 3.23, 4.64]}
      - {label: Lattices, system: paper-lattice, published: [1.50, 1.65, 3.54]}

  - title: "Thesis, Table 5.1: the English recogniser"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    marks: R
    lines:
      - {label: Recogniser, system: paper-pr-paper-en, published: [5.63, 7.71, 9.32]}
      - {label: TOPT, system: paper-english-topt, published: [4.63, 6.25, 7.67]}
      - {label: TALM, system: paper-english-talm, published: [3.60, 5.65, 6.63]}

  - title: "Thesis, Table 5.2: UPR-Merge"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    marks: KR
    lines:
      - {label: Recogniser, system: paper-pr-paper-merge, published: [4.14, 6.46, 8.39]}
      - {label: TOPT, system: paper-merge-topt, published: [2.16, 3.14, 4.52]}
      - {label: TALM, system: paper-talm, published: [1.34, 1.91, 3.34]}

  - title: "Thesis, Table 5.3: the order of the TALMs of UPR-Merge"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    marks: KR
    lines:
      - {label: Unigram, system: paper-talm, published: [1.34, 1.91, 3.34]}
      - {label: Bigram, system: paper-talm-bigram, published: [1.07, 1.71, 3.06]}
      - {label: Trigram, system: paper-talm-trigram, published: [1.07, 1.70, 3.14], marks: T}

  - title: "Thesis, Tables 6.1 to 6.4: relevance feedback"
    columns: [[lre96, 30], [lre96, 10], [lre96, 3], [lre03, 30], [lre03, 10], [lre03, 3], [lre05, 30], [lre05, 10], [lre05, 3]]
    marks: H
    lines:
      - {label: None, system: paper-pr-paper-en, published: [3.75, 14.71, 28.93, 4.08, 15.22, 31.25, 7.30, 16.50, 29.41]}
      - {label: Utterances, system: paper-feedback-utterances, published: [4.07, 13.61, 27.54, 3.95, 15.06, 30.21, 7.42, 16.48, 28.95]}
      - {label: Clusters, system: paper-feedback-clusters, published: [4.03, 13.55, 27.39, 3.97, 15.16, 30.06, 7.38, 16.43, 28.45]}
      - {label: Contrast, system: paper-feedback-contrast, published: [3.97, 13.54, 26.81, 4.02, 15.09, 28.67, 7.28, 16.40, 27.94]}

  - title: "Thesis, Table 6.5: relevance feedback with all recognisers"
    columns: [[lre96, 3], [lre03, 3], [lre05, 3]]
    marks: KR
    lines:
      - {label: None, system: paper-ppr, published: [21.16, 21.25, 24.23]}
      - {label: Utterances, system: paper-ppr-feedback-utterances, published: [19.35, 20.54, 22.77]}
      - {label: Clusters, system: paper-ppr-feedback-clusters, published: [17.91, 20.12, 22.18]}
      - {label: Contrast, system: paper-ppr-feedback-contrast, published: [17.72, 20.20, 21.77]}

  - title: "Thesis, Table 7.2: feature selection and 4-grams"
    columns: [[lre07, 30], [lre03, 30]]
    marks: H
    lines:
      - {label: Trigrams, system: paper-trigrams, published: [2.11, 1.35]}
      - {label: Selected by margin, system: paper-selected-margin, published: [2.10, 1.03]}
      - {label: Their 4-grams, system: paper-grown-margin, published: [1.84, 0.92], marks: G}
      - {label: Selected by chi-squared, system: paper-selected-chi-squared, published: [2.08, 1.04]}
      - {label: Their 4-grams, system: paper-grown-chi-squared, published: [1.88, 0.95], marks: G}

  - title: "TOPT paper, Table 2: single recognisers"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    lines:
      - {label: English, system: paper-pr-paper-en, published: [5.63, 7.71, 9.32], marks: R}
      - {label: Hindi, system: paper-pr-paper-hi, published: [8.33, 10.83, 11.41]}
      - {label: German, system: paper-pr-paper-ge, published: [7.26, 9.22, 12.36]}
      - {label: Korean, published: [8.62, 10.14, 11.91], marks: K}
      - {label: Mandarin, system: paper-pr-paper-ma, published: [5.37, 7.97, 9.38], marks: R}
      - {label: Spanish, system: paper-pr-paper-sp, published: [8.93, 10.93, 13.96]}
      - {label: Japanese, system: paper-pr-paper-ja, published: [5.89, 8.66, 9.79], marks: R}
      - {label: UPR1, system: paper-pr-paper-merge, published: [4.14, 6.46, 8.39], marks: KR}
      - {label: UPR2, system: paper-pr-paper-pooled, published: [4.41, 6.55, 8.52], marks: U}

  - title: "TOPT paper, Table 3: universal recognisers"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    marks: M
    lines:
      - {label: UPR1, system: paper-pr-paper-merge, published: [4.14, 6.46, 8.39], marks: KR}
      - {label: Its TOPTs by margin, system: paper-topt-paper-merge, published: [2.20, 3.23, 4.64], marks: KR}
      - {label: Its TOPTs by information, system: paper-information-paper-merge, published: [1.58, 3.87, 4.75], marks: KR}
      - {label: UPR2, system: paper-pr-paper-pooled, published: [4.41, 6.55, 8.52], marks: U}
      - {label: Its TOPTs by margin, system: paper-topt-paper-pooled, published: [2.27, 3.53, 5.23], marks: U}
      - {label: Its TOPTs by information, system: paper-information-paper-pooled, published: [2.46, 3.70, 5.36], marks: U}

  - title: "TOPT paper, Table 4: five trigram TOPTs from each"
    columns: [[lre96, 30], [lre03, 30], [lre07, 30]]
    marks: M
    lines:
      - {label: English, system: paper-topt-paper-en, published: [3.75, 5.92, 5.64], marks: R}
      - {label: Hindi, system: paper-topt-paper-hi, published: [4.52, 6.23, 7.74]}
      - {label: German, system: paper-topt-paper-ge, published: [4.25, 6.27, 8.20]}
      - {label: Korean, published: [4.40, 6.74, 8.13], marks: K}
      - {label: Spanish, system: paper-topt-paper-sp, published: [5.54, 8.06, 9.04]}
      - {label: Japanese, system: paper-topt-paper-ja, published: [3.66, 5.47, 6.36], marks: R}
      - {label: Mandarin, system: paper-topt-paper-ma, published: [2.85, 4.30, 5.68], marks: R}
      - {label: UPR1, system: paper-topt-paper-merge, published: [2.20, 3.23, 4.64], marks: KR}
      - {label: UPR2, system: paper-topt-paper-pooled, published: [2.27, 3.53, 5.23], marks: U}
      - {label: Fusion, system: paper-fusion-without-asm, published: [1.33, 1.75, 2.80], marks: KRU}

  - title: "Five-feature paper, Table 1: one feature at a time"
    columns: [[lre96, 30], [lre96, 10], [lre96, 3]]
    marks: KR
    lines:
      - {label: P-PRLM, system: paper-prlm, published: [2.92, 8.23, 18.61]}
      - {label: With bag-of-sounds, system: paper-two, published: [2.61, 7.11, 16.98]}
      - {label: With SDC, system: paper-three, published: [2.38, 6.80, 15.70], marks: A}
      - {label: With duration, system: paper-four, published: [2.38, 6.35, 14.55], marks: AD}
      - {label: With pitch, system: paper-five, published: [2.38, 6.26, 14.31], marks: ADP}

  - title: "Five-feature paper, Table 2: one feature at a time"
    columns: [[lre03, 30], [lre03, 10], [lre03, 3]]
    marks: KR
    lines:
      - {label: P-PRLM, system: paper-prlm, published: [4.54, 11.31, 20.37]}
      - {label: With bag-of-sounds, system: paper-two, published: [4.17, 10.03, 18.64]}
      - {label: With SDC, system: paper-three, published: [3.27, 8.55, 16.66], marks: A}
      - {label: With duration, system: paper-four, published: [3.27, 8.37, 15.94], marks: AD}
      - {label: With pitch, system: paper-five, published: [3.27, 7.97, 15.54], marks: ADP}

  - title: "Five-feature paper, Table 3: by language"
    columns: [[lre96, 30]]
    marks: ADKPR
    lines:
      - {label: French, system: paper-five, published: [1.30], language: french}
      - {label: Arabic, system: paper-five, published: [1.76], language: arabic}
      - {label: Farsi, system: paper-five, published: [3.15], language: farsi}
      - {label: German, system: paper-five, published: [3.80], language: german}
      - {label: Hindi, system: paper-five, published: [7.92], language: hindustani.hindi}
      - {label: Japanese, system: paper-five, published: [1.20], language: japanese}
      - {label: Korean, system: paper-five, published: [3.51], language: korean}
      - {label: Tamil, system: paper-five, published: [4.70], language: tamil}
      - {label: Vietnamese, system: paper-five, published: [4.38], language: vietnamese}
      - {label: Mandarin, system: paper-five, published: [1.86], language: chinese.mandarin}
      - {label: Spanish, system: paper-five, published: [2.03], language: spanish}
      - {label: English, system: paper-five, published: [1.56], language: english}

  - title: "Five-feature paper, Table 4: errors, from the diagonal of its confusions; ours in full are in the report"
    columns: [[lre96, 30]]
    measure: errors
    marks: ADKPR
    lines:
      - {label: French, system: paper-five, published: [3.75], language: french}
      - {label: Arabic, system: paper-five, published: [10.00], language: arabic}
      - {label: Farsi, system: paper-five, published: [7.50], language: farsi}
      - {label: German, system: paper-five, published: [7.50], language: german}
      - {label: Hindi, system: paper-five, published: [25.00], language: hindustani.hindi}
      - {label: Japanese, system: paper-five, published: [3.80], language: japanese}
      - {label: Korean, system: paper-five, published: [10.26], language: korean}
      - {label: Tamil, system: paper-five, published: [10.96], language: tamil}
      - {label: Vietnamese, system: paper-five, published: [8.86], language: vietnamese}
      - {label: Mandarin, system: paper-five, published: [3.21], language: chinese.mandarin}
      - {label: Spanish, system: paper-five, published: [5.23], language: spanish}
      - {label: English, system: paper-five, published: [2.30], language: english}

  - title: "Five-feature paper, Table 5: the fall in EER with each feature, in per cent"
    columns: [[lre96, 30], [lre03, 30], [lre96, 10], [lre03, 10], [lre96, 3], [lre03, 3]]
    measure: reduction
    marks: KR
    lines:
      - {label: P-PRLM, system: paper-prlm, published: [none, none, none, none, none, none]}
      - {label: With bag-of-sounds, system: paper-two, published: [10.6, 8.1, 13.6, 11.3, 9.2, 8.5]}
      - {label: With SDC, system: paper-three, published: [8.8, 21.6, 4.4, 14.7, 7.5, 10.6], marks: A}
      - {label: With duration, system: paper-four, published: [0.0, 0.0, 6.6, 2.1, 7.3, 4.3], marks: AD}
      - {label: With pitch, system: paper-five, published: [0.0, 0.0, 1.4, 4.8, 1.6, 2.5], marks: ADP}
