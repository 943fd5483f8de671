import java.util.*;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** A Spark job with generated code, a join, shuffles and a closure. The argument is the number of rows. */
public class Sales {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("Sales").getOrCreate();
    spark.range(0, Long.parseLong(args[0]), 1, 4)
        .selectExpr("id", "pmod(hash(id), 5000) as shop", "pmod(hash(id, 1), 997) as amount")
        .createOrReplaceTempView("sales");
    spark.range(5000).selectExpr("id as shop", "concat('region ', id % 7) as region").createOrReplaceTempView("shops");
    spark
        .sql("select region, sum(amount), count(distinct amount * shop) from sales join shops using (shop) group by "
            + "region order by region")
        .collectAsList()
        .forEach(System.out::println);
    var numbers = JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(List.of(1, 2, 3, 4), 4);
    System.err.println(
        "executors ran on " + numbers.map(number -> System.getProperty("java.vm.name")).distinct().collect());
    spark.stop();
  }
}
