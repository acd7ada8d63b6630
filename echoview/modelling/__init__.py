"""The half that makes models: simulators, training, evaluation and the shipped recipes."""
