from polygrade.checks import Choice, Number

procedure_order = Choice("try_procedure_order", "ABCDEF", ordered=True, practice="DBFAEC")
procedure_order.mistake(
    "scales_before_splitting",
    "BDFAEC",
    "Scaling needs the training rows' μ and σ. When do you know which rows those are?",
)
procedure_order.mistake(
    "tests_before_choosing",
    "DBFACE",
    "If you see the test error before you choose, the test set takes part in the choice.",
)

table_degree = Number("try_table_degree", practice=3)
table_degree.mistake(
    "lowest_training_error", 5, "That degree has the lowest training error. Which row judges?"
)

why_linear = Choice("try_why_linear", "ABCD", many=True, practice="ABD")
why_linear.mistake(
    "linear_in_x", "ABCD", "One of these is about the curve's shape in x, and a cubic does bend."
)

flawed_steps = Choice("flawed_steps", "ABCDEF", many=True)
flawed_steps.mistake(
    "misses_scaling_leak", "E", "One more step lets held-out rows shape the model. Look early on."
)
flawed_steps.mistake(
    "misses_choice_on_test", "B", "One more step uses a set for a job that is not its own."
)
flawed_steps.mistake(
    "blames_validation", "BDE", "Comparing candidates is exactly what the validation set is for."
)

table_best_degree = Number("table_best_degree")
table_best_degree.mistake(
    "lowest_training_error", 7, "That degree has the lowest training error, as the highest must."
)
table_best_degree.mistake(
    "first_dip", 2, "The validation error rises after this degree, but read on to the end."
)
table_best_degree.mistake(
    "smallest_gap", 1, "The two errors are closest here, but both are high: that is underfitting."
)

still_linear_models = Choice("still_linear_models", "ABCDE", many=True)
still_linear_models.mistake(
    "only_polynomials", "AD", "A feature need not be a power. Any fixed function of x will do."
)
still_linear_models.mistake(
    "only_one_input", "AC", "A product of two inputs is one more column, known before the fit."
)
still_linear_models.mistake(
    "parameter_inside_feature",
    "ABCD",
    "In one of these you cannot fill in a column of Φ until you know a parameter.",
)

learning_curve_advice = Choice("learning_curve_advice", "ABCD", ordered=True)
learning_curve_advice.mistake(
    "bias_and_variance_swapped",
    "AC",
    "More rows close a gap between the curves. They cannot lower two curves that have already met.",
)

linear_in = Choice("self_test_linear_in", "ABC", practice="B")
linear_in.mistake("linear_in_x", "A", "The curve bends in x. What does the fit solve for?")

parameters = Number("self_test_parameters", practice=13)
parameters.mistake("forgot_intercept", 12, "Count the constant term too.")

picks_degree = Choice("self_test_picks_degree", "ABC", practice="C")
picks_degree.mistake("training_error", "A", "That one always votes for the highest degree.")
picks_degree.mistake("test_error", "B", "Then nothing is left to give an honest final score.")

why_scale = Choice("self_test_why_scale", "ABC", practice="A")
why_scale.mistake(
    "decorrelates", "B", "Shifting and stretching columns leaves their correlations as they were."
)
why_scale.mistake(
    "better_curve", "C", "Without a penalty, the best curve is the same on any scale."
)
