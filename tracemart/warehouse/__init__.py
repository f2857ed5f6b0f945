"""Open, migrate and query a published warehouse.

Only `dbt_plugin` imports from `tracemart.build`. It is here because users' profiles.yml name it.
"""
