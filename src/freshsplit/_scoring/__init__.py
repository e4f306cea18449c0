"""From labels and predictions to what may be reported: metrics, intervals and feedback."""
