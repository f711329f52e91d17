from polygrade.checks import Choice, Number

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
