from polygrade.checks import Array, Choice, Number

try_spot_the_polynomial = Choice("try_spot_the_polynomial", "ABCD", practice="B")
try_spot_the_polynomial.mistake("a_line", "A", "This is a polynomial, but what is its degree?")
try_spot_the_polynomial.mistake("a_sine", "C", "It bends, but sin x is not a power of x.")
try_spot_the_polynomial.mistake(
    "learned_exponent", "D", "A polynomial's exponents are fixed whole numbers, not parameters."
)

try_new_algorithm = Choice("try_new_algorithm", "ABCD", practice="C")
try_new_algorithm.mistake(
    "linear_means_straight", "A", "Linear regression is linear in its parameters, not in x."
)
try_new_algorithm.mistake("powers_are_learned", "B", "You choose the powers before the fit starts.")
try_new_algorithm.mistake("nearly_straight", "D", "The method works however sharply it bends.")

try_count_parameters = Number("try_count_parameters", practice=5)
try_count_parameters.mistake("intercept_forgotten", 4, "Count the constant term too.")
try_count_parameters.mistake("counts_examples", 30, "More examples do not add parameters.")

spot_the_polynomial = Choice("spot_the_polynomial", "ABCD")
spot_the_polynomial.mistake(
    "input_in_exponent", "A", "In a power of x, the input is the base and not the exponent."
)
spot_the_polynomial.mistake(
    "square_of_a_number", "B", "The square is on a fixed number. What is the highest power of x?"
)
spot_the_polynomial.mistake("negative_power", "C", "Dividing by x² makes the power negative.")

cubic_by_linear_tool = Choice("cubic_by_linear_tool", "ABCD")
cubic_by_linear_tool.mistake(
    "multiples_for_powers", "A", "A weighted sum of multiples of x is still a straight line."
)
cubic_by_linear_tool.mistake(
    "one_feature_for_all", "C", "That gives the three powers one shared weight."
)
cubic_by_linear_tool.mistake(
    "linear_means_straight",
    "D",
    "The tool is linear in its features. They need not be linear in x.",
)

parameters_of_degree_seven = Number("parameters_of_degree_seven")
parameters_of_degree_seven.mistake("intercept_forgotten", 7, "Count the constant term too.")
parameters_of_degree_seven.mistake(
    "intercept_counted_twice", 9, "The intercept and the coefficient of x⁰ are the same thing."
)
parameters_of_degree_seven.mistake("counts_examples", 200, "More examples do not add parameters.")

linear_in_theta = Choice("linear_in_theta", "ABCDE", many=True)
linear_in_theta.mistake(
    "linear_means_straight", "D", "That is the only straight line, but the question is about θ."
)
linear_in_theta.mistake(
    "only_polynomials", "AD", "A feature can be anything that you compute from x alone."
)
linear_in_theta.mistake(
    "parameter_inside_feature",
    "ABCD",
    "Could you compute every feature before you know the parameters?",
)

lowest_possible_degrees = Array("lowest_possible_degrees")
lowest_possible_degrees.mistake(
    "counts_turns",
    [2, 1, 4],
    "These are the numbers of turns. A line has degree 1 and none.",
    credit=0.25,
)
lowest_possible_degrees.mistake(
    "counts_parameters",
    [4, 3, 6],
    "These count the parameters, not the highest power.",
    credit=0.25,
)
