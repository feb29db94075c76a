"""From a finding, which only points, to evidence in the document's own words."""
