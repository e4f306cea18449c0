"""A folder for each job, and in it a file for each verb."""
