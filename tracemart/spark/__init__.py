"""The same build on Spark. Only `build` may be imported without the `spark` extra."""
