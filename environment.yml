# conda env create -f environment.yml && conda activate etl-workbook && workbook lab
name: etl-workbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - postgresql>=15
  - git
  - jupyterlab
  - markdown-it-py
  - matplotlib-base
  - nh3
  - pandas>=3
  - psycopg2
  - pydantic
  - pygments
  - requests
  - sqlalchemy
  - pip
  # The workbook itself, and the rest of what pyproject.toml lists. Airflow is left out where it cannot run.
  - pip:
      - --editable .[airflow]
      - check-jsonschema
      - hatchling
      - hypothesis
      - playwright
      - pytest-xdist
      - xlsxwriter
