"""Build the warehouse: ingest the inputs, run the models, and publish the result."""
