sealed trait Term[+A]
final case class Value[A](value: A) extends Term[A]
final case class Sum[A](left: Term[A], right: Term[A]) extends Term[A]
final case class Name(name: String) extends Term[Nothing]

trait Show[A] { def show(value: A): String }

object Show {
  implicit val int: Show[Int] = _.toString
  implicit def term[A](implicit inner: Show[A]): Show[Term[A]] = {
    case Value(value) => inner.show(value)
    case Sum(left, right) => Seq(left, right).map(term[A].show).mkString("(", " + ", ")")
    case Name(name) => name
  }
}

class Evaluator[A: Numeric](names: Map[String, A]) {
  import Numeric.Implicits._

  lazy val known: Set[String] = names.keySet

  def apply(term: Term[A]): Either[String, A] = term match {
    case Value(value) => Right(value)
    case Sum(left, right) => for (a <- apply(left); b <- apply(right)) yield a + b
    case Name(name) => names.get(name).toRight(f"$name%s is none of ${known.size}%d names")
  }
}
