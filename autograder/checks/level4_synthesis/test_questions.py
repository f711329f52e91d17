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

four_point_gram = Array("four_point_gram")
four_point_gram.mistake(
    "sign_lost",
    [[4, 4, 6], [4, 6, 10], [6, 10, 18]],
    "Odd powers of a negative x are negative.",
    credit=0.5,
)
four_point_gram.mistake(
    "zero_row_dropped",
    [[3, 2, 6], [2, 6, 8], [6, 8, 18]],
    "The example with x = 0 still has a 1 in the first column of Φ.",
    credit=0.75,
)

four_point_theta = Array("four_point_theta")
four_point_theta.mistake(
    "highest_power_first", [3, -1, 2], "Coefficients run from the constant upward.", credit=0.75
)
four_point_theta.mistake(
    "right_side_only",
    [24, 22, 58],
    "This is Φᵀy, the right side. Now solve the system.",
    credit=0.25,
)
four_point_theta.mistake(
    "three_points_only",
    [5, -2, -2],
    "This parabola hits three points and ignores the fourth. Least squares weighs all four.",
    credit=0.25,
)

four_input_parameters = Number("four_input_parameters")
four_input_parameters.mistake("no_interactions", 9, "Products of two different inputs count too.")
four_input_parameters.mistake("forgot_intercept", 14, "Count the constant term too.", credit=0.5)
four_input_parameters.mistake("products_twice", 21, "x₁x₂ and x₂x₁ are the same feature.")

singular_gram_size_and_rank = Array("singular_gram_size_and_rank")
singular_gram_size_and_rank.mistake(
    "forgot_intercept", [11, 7], "Count the column of ones too.", credit=0.5
)
singular_gram_size_and_rank.mistake(
    "size_from_rows",
    [7, 7],
    "ΦᵀΦ has a row and a column for each feature, not for each example.",
    credit=0.5,
)
singular_gram_size_and_rank.mistake(
    "full_rank",
    [12, 12],
    "ΦᵀΦ has the rank of Φ. How many independent rows can Φ have?",
    credit=0.5,
)

singular_gram_cures = Choice("singular_gram_cures", "ABCDEF", many=True)
singular_gram_cures.mistake(
    "degree_equals_points",
    ["A", "B", "D", "F"],
    "Compare the number of parameters, not the degree, with the number of distinct x values.",
)
singular_gram_cures.mistake(
    "scaling_cures_rank", ["B", "C", "D", "F"], "Scaling changes sizes, but adds no rank."
)
singular_gram_cures.mistake(
    "repeats_cure_rank", ["B", "D", "E", "F"], "A repeated x repeats a row of Φ, and adds no rank."
)
