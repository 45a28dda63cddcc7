"""The settings of the Kafka service."""
