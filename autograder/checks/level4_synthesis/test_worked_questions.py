from polygrade.checks import Array, Choice, Number

try_gram_matrix = Array("try_gram_matrix", practice=[[4, 10, 30], [10, 30, 100], [30, 100, 354]])
try_gram_matrix.mistake(
    "corner_is_one",
    [[1, 10, 30], [10, 30, 100], [30, 100, 354]],
    "The top left entry is a sum too: it adds 1 × 1 for every example.",
)
try_right_side = Array("try_right_side", practice=[44, 140, 484])
try_right_side.mistake("highest_power_first", [484, 140, 44], "Start with the column of ones.")
try_normal_theta = Array("try_normal_theta", practice=[1, 1, 1])

try_two_input_parameters = Number("try_two_input_parameters", practice=6)
try_two_input_parameters.mistake(
    "one_term_missing", 5, "Did you count the constant, and the term that uses both inputs?"
)
try_two_input_parameters.mistake("product_twice", 7, "x₁x₂ and x₂x₁ are the same feature.")

try_degree_nine_size_and_rank = Array("try_degree_nine_size_and_rank", practice=[10, 8])
try_degree_nine_size_and_rank.mistake("forgot_intercept", [9, 8], "Count the column of ones too.")
try_degree_nine_size_and_rank.mistake(
    "size_from_rows", [8, 8], "ΦᵀΦ has a row and a column for each feature, not for each example."
)
try_degree_nine_cures = Choice("try_degree_nine_cures", "ABCD", many=True, practice=["A", "C"])
try_degree_nine_cures.mistake(
    "scaling_cures_rank", ["A", "B", "C"], "Scaling changes the columns' sizes, but adds no rank."
)
