// Sealed types, operators, inline and reified functions, delegates, a builder and a suspending sequence.
import kotlin.properties.Delegates

sealed interface Term {
    data class Number(val value: Double) : Term
    data class Variable(val name: String) : Term
    data class Binary(val operator: Operator, val left: Term, val right: Term) : Term
}

enum class Operator(val apply: (Double, Double) -> Double) { PLUS(Double::plus), TIMES(Double::times) }

operator fun Term.plus(other: Term): Term = Term.Binary(Operator.PLUS, this, other)

operator fun Term.times(other: Term): Term = Term.Binary(Operator.TIMES, this, other)

fun Term.parts(): Sequence<Term> = sequence {
    yield(this@parts)
    if (this@parts is Term.Binary) yieldAll(left.parts() + right.parts())
}

inline fun <reified T : Term> Term.count(): Int = parts().count { it is T }

class Scope(private val known: MutableMap<String, Double> = mutableMapOf()) : Map<String, Double> by known {
    var steps: Int by Delegates.vetoable(0) { _, old, new -> new > old }

    infix fun String.means(value: Double) = known.put(this, value)

    fun evaluate(term: Term): Double = when (term) {
        is Term.Number -> term.value
        is Term.Variable -> getValue(term.name)
        is Term.Binary -> term.operator.apply(evaluate(term.left), evaluate(term.right))
    }.also { steps++ }
}

fun main() {
    val term by lazy { (Term.Variable("x") + Term.Number(2.0)) * Term.Variable("y") }
    val scope = Scope().apply { "x" means 1.5; "y" means 4.0 }
    println(runCatching { scope.evaluate(term) }.fold({ "$it of ${term.count<Term.Variable>()}" }, Throwable::toString))
}
