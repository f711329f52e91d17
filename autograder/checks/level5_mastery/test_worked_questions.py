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
