site_name: lpdcs
site_description: Dynamic classifier selection at compiled speed
exclude_docs: "*.py"

theme:
  font: false

nav:
  - Getting started: index.md
  - From a table to a service: walkthrough.md
  - Tables: tables.md
  - Choosing a classifier: choosing.md
  - The adaptive pools: adaptive.md
  - Methods: methods.md
  - Pools: pools.md
  - Imbalanced data: imbalanced.md
  - Explanations and pictures: explaining.md
  - Threads and Dask: parallel.md
  - Coming from DESlib: deslib.md
  - Embedding in C++: cpp.md
  - Embedding in C: c.md
  - The model file: model-file.md
  - Limits: limits.md
  - API reference: api.md
  - Benchmarks: benchmarks.md
  - Architecture: architecture.md

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.snippets: { check_paths: true }
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            # The parameters and their text are assembled when a class is created.
            force_inspection: true
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            members: false
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
