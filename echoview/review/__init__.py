"""Patients, studies and a person's decisions as frozen values, with their rules and words."""
