project:
  type: website
  output-dir: _docs
  # nbdev renders a copy of nbs/ in _proc/, where a Python file loses its suffix.
  post-render: ../nbs/build_search_index.py

filters:
  - site.lua

execute:
  enabled: false

format:
  html:
    theme: default
    css: styles.css
    toc: true
    html-table-processing: none
    html-math-method: mathml
    code-overflow: wrap
    grid:
      sidebar-width: 210px
      body-width: 1000px
      margin-width: 190px
      gutter-width: 1rem

website:
  title: dedicom
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 1
    contents:
      - index.ipynb
      - section: Guides
        contents:
          - guides/01_documents.ipynb
          - guides/02_intervals.ipynb
          - guides/06_steering.ipynb
          - guides/08_review.ipynb
          - guides/07_monitoring.ipynb
          - guides/03_choosing_k.ipynb
          - guides/05_large.ipynb
          - guides/04_matrix.ipynb
      - section: The papers, reproduced
        contents:
          - scorecard.ipynb
          - experiments/SBJ.ipynb
          - experiments/DSW.ipynb
          - experiments/STR.ipynb
          - experiments/Amazon.ipynb
          - experiments/NYT.ipynb
          - experiments/Sensitivity.ipynb
          - experiments/SOTU.ipynb
          - experiments/Tweets.ipynb
          - outputs.ipynb
      - section: The mathematics
        contents:
          - method.ipynb
          - mathematics.ipynb
          - section: Factorizing
            contents:
              - decomposition/00_model.ipynb
              - text/14_cooccurrence.ipynb
              - decomposition/02_objective.ipynb
              - decomposition/03_gradients.ipynb
              - decomposition/05_adam.ipynb
              - decomposition/06_multiplicative.ipynb
              - decomposition/07_coordinate_descent.ipynb
          - section: From factors to topics
            contents:
              - topics/02_factorization.ipynb
              - topics/03_kmeans.ipynb
              - text/12_corpus.ipynb
              - topics/09_embedders.ipynb
              - topics/10_neighbour_graph.ipynb
              - topics/11_vector_clustering.ipynb
              - topics/04_loadings.ipynb
              - topics/05_scoring.ipynb
              - topics/12_vector_scoring.ipynb
              - topics/15_relations.ipynb
          - section: The second paper
            contents:
              - decomposition/08_nmf.ipynb
              - topics/20_modularity.ipynb
              - topics/22_criteria.ipynb
              - topics/24_score_curves.ipynb
              - topics/25_selection.ipynb
          - section: Confidence intervals
            contents:
              - stats/01_cluster_sums.ipynb
              - stats/02_intervals.ipynb
              - stats/03_clusters.ipynb
              - stats/04_ambiguity.ipynb
              - stats/08_change_points.ipynb
              - stats/11_regression.ipynb
              - stats/17_margins.ipynb
              - stats/12_sampling.ipynb
              - stats/18_prediction_powered.ipynb
              - stats/13_correction.ipynb
              - stats/19_validation.ipynb
              - stats/27_calibration.ipynb
              - stats/28_cross_prediction.ipynb
      - section: Reference
        contents:
          - reference.ipynb
          - section: Benchmarks
            href: benchmarks/index.ipynb
            contents: benchmarks/*_*.ipynb
      - section: Internals (you can skip these)
        contents:
          - section: Utilities
            contents:
              - utils/01_arrays.ipynb
              - utils/02_resources.ipynb
              - utils/03_validation.ipynb
              - utils/04_hashing.ipynb
              - utils/05_parallel.ipynb
              - utils/06_threads.ipynb
              - utils/07_expansion.ipynb
              - utils/08_atomic_write.ipynb
              - utils/09_responses.ipynb
          - section: Reading files
            contents:
              - io/01_missing_values.ipynb
              - io/02_dates.ipynb
              - io/03_slices.ipynb
              - io/04_files.ipynb
              - io/05_delimited.ipynb
              - io/06_exports.ipynb
              - io/07_whatsapp.ipynb
              - io/08_json_chats.ipynb
              - io/09_captions.ipynb
              - io/10_mail.ipynb
              - io/11_references.ipynb
              - io/12_news.ipynb
              - io/13_table_sizes.ipynb
              - io/14_tables.ipynb
              - io/15_row_groups.ipynb
              - io/16_corpus.ipynb
              - io/17_seeds.ipynb
              - io/18_coding_sheet.ipynb
              - io/19_row_keys.ipynb
              - io/20_topic_columns.ipynb
              - io/21_codebook_files.ipynb
              - io/22_label_columns.ipynb
          - section: Solvers
            contents:
              - decomposition/01_sparse_tensor.ipynb
              - decomposition/04_initialization.ipynb
              - decomposition/09_estimator.ipynb
          - section: Text to word ids
            contents:
              - text/00_config.ipynb
              - text/01_tokenization.ipynb
              - text/02_boilerplate.ipynb
              - text/03_mail_and_news.ipynb
              - text/04_transcripts.ipynb
              - text/05_nonresponse.ipynb
              - text/06_cleaning.ipynb
              - text/07_normalization.ipynb
              - text/08_vocabulary.ipynb
              - text/09_language.ipynb
              - text/10_duplicates.ipynb
              - text/11_streaming.ipynb
              - text/13_vectorizer.ipynb
          - section: Statistics
            contents:
              - stats/05_records.ipynb
              - stats/06_sufficient_statistics.ipynb
              - stats/07_hypothesis_tests.ipynb
              - stats/09_formula_limits.ipynb
              - stats/10_formulas.ipynb
              - stats/16_counterfactuals.ipynb
              - stats/15_tables.ipynb
              - stats/20_share_tables.ipynb
              - stats/21_changes.ipynb
              - stats/22_shifts.ipynb
              - stats/23_drift.ipynb
              - stats/24_responses.ipynb
              - stats/25_term_rates.ipynb
              - stats/26_corroboration.ipynb
              - stats/14_measurement.ipynb
          - section: Topics
            contents:
              - topics/00_config.ipynb
              - topics/01_training_sample.ipynb
              - topics/06_seeds.ipynb
              - topics/07_static_encoder.ipynb
              - topics/08_encoder.ipynb
              - topics/13_fit.ipynb
              - topics/14_embeddings.ipynb
              - topics/16_stability.ipynb
              - topics/17_topics.ipynb
              - topics/18_editing.ipynb
              - topics/19_monitoring.ipynb
              - topics/21_topic_count.ipynb
              - topics/23_nmf_grid.ipynb
              - topics/26_hierarchy.ipynb
          - section: Estimators and saving
            contents:
              - models/00_options.ipynb
              - models/01_encoder_selection.ipynb
              - models/02_methods_text.ipynb
              - models/03_input.ipynb
              - models/04_identity.ipynb
              - models/05_coding_sheet.ipynb
              - models/06_coded_sample.ipynb
              - models/07_measuring.ipynb
              - models/08_results.ipynb
              - models/09_fitting.ipynb
              - models/10_describing.ipynb
              - models/11_explaining.ipynb
              - models/12_editing.ipynb
              - models/13_monitoring.ipynb
              - models/14_archive.ipynb
              - models/15_migration.ipynb
              - models/16_serialization.ipynb
              - models/17_refitting.ipynb
              - models/18_topic_model.ipynb
              - models/19_topic_tree.ipynb
          - section: Codebooks
            contents:
              - models/20_text_features.ipynb
              - models/21_category_scores.ipynb
              - models/22_classifier.ipynb
              - models/23_codes.ipynb
              - models/24_codebook_results.ipynb
              - models/25_codebook_serialization.ipynb
              - models/26_codebook.ipynb
          - section: Figures
            contents:
              - show/01_colours.ipynb
              - show/02_style.ipynb
              - show/03_figures.ipynb
              - show/04_plot.ipynb
              - show/05_trees.ipynb
              - show/06_maps.ipynb
          - section: The report
            contents:
              - reporting/01_rare_words.ipynb
              - reporting/02_slice_names.ipynb
              - reporting/03_term_index.ipynb
              - reporting/04_report_tables.ipynb
              - reporting/05_report_vocabulary.ipynb
              - reporting/06_report_data.ipynb
              - reporting/07_contact_masking.ipynb
              - reporting/08_quote_selection.ipynb
              - reporting/09_excerpts.ipynb
              - reporting/10_quotes.ipynb
              - reporting/11_summary.ipynb
              - reporting/12_page_content.ipynb
              - reporting/13_html.ipynb
              - reporting/14_sheet_guard.ipynb
              - reporting/15_csv_files.ipynb
              - reporting/16_topic_names.ipynb
              - reporting/17_output_directory.ipynb
              - reporting/18_commands.ipynb
              - reporting/19_codebook_report.ipynb
              - reporting/20_code_command.ipynb
          - section: Running the experiments
            contents:
              - paper/00_cache.ipynb
              - paper/01_downloads.ipynb
              - paper/02_corpora.ipynb
              - paper/03_published_tables.ipynb
              - paper/04_factorizations.ipynb
              - paper/05_study.ipynb
              - paper/06_metrics.ipynb
              - paper/07_claims.ipynb
              - paper/08_tree_claims.ipynb
              - paper/09_sensitivity.ipynb
              - paper/10_results.ipynb
              - paper/11_runner.ipynb
              - paper/12_bench.ipynb
          - cli.ipynb
          - api.ipynb
