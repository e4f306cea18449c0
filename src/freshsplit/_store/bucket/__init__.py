"""Ledgers, batches and exports in S3, Google Cloud Storage and Azure Blob Storage."""
