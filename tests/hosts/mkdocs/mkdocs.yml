site_name: A manual
site_url: http://127.0.0.1/handbook/

exclude_docs: joinscope/**/*.md
theme:
  name: material
  custom_dir: overrides
  font: false
  features: [navigation.instant, content.code.copy]
  palette:
    - scheme: default
      toggle: { icon: material/brightness-7, name: Switch to dark mode }
    - scheme: slate
      toggle: { icon: material/brightness-4, name: Switch to light mode }

markdown_extensions: [pymdownx.highlight, pymdownx.superfences]
