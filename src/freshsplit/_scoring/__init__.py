"""From labels and predictions to what may be told: metrics, intervals and feedback."""
