"""The Kafka service: Faust agents round the engine. docs/service.md describes the design."""
