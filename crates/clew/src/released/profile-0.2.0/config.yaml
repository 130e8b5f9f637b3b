plugins:
  enabled:
  - clew
  entries:
    clew:
      settings:
        exclude_folders:
        - ~/clients
        search_recall: true
        skills_first_turn_hint: false
        skills_write_examples: false
        titles_min_interval_minutes: 0
