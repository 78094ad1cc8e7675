"""Time respool beside other libraries on the rows of workloads.json."""
