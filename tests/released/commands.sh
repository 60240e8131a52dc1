#!/bin/bash
# The released commit's commands, options, variables, JSON fields, CSV columns and metrics are all still there.
# shellcheck source=survey.sh
source "$(dirname "$0")/survey.sh"

test_every_option_is_accepted_and_every_field_keeps_its_type() {
    survey >today
    keeps_all "$FIXTURES/fields.txt" today
}

run_tests
