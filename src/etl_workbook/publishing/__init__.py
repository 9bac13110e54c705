"""From a course's sources to its notebooks, proofs, site, copies and hand-outs."""
