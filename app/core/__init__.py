"""Settings, schema, database and errors: what every feature stands on."""
