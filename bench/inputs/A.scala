final case class Sale(region: String, item: String, cents: Long)

object Report {
  def byRegion(sales: Seq[Sale]): Map[String, Long] = sales.groupMapReduce(_.region)(_.cents)(_ + _)

  def lines(sales: Seq[Sale]): List[String] =
    for ((region, cents) <- byRegion(sales).toList.sortBy(-_._2) if cents > 0) yield s"$region: ${cents / 100}"
}
