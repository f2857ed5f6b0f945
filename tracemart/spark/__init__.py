"""The Spark engine. Only `build` may be imported without the `spark` extra."""
