"""What `ferry profile` costs, and how well `ferry report` predicts."""
