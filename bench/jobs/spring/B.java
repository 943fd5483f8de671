package b;

import common.FirstResponse;
import jakarta.servlet.Filter;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Service;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.filter.ShallowEtagHeaderFilter;

/** A controller, a cached service behind a proxy, a filter and an expression; it answers with records and dates. */
@SpringBootApplication
@EnableCaching
public class B {
  public record Invoice(LocalDate due, List<BigDecimal> items, BigDecimal total) {}

  @Service
  public static class Billing {
    @Value("#{7 * 4}") private int termDays;

    @Cacheable(cacheNames = "invoices", key = "#day.toString()")
    public Invoice invoice(LocalDate day) {
      List<BigDecimal> items = List.of(new BigDecimal("19.99"), new BigDecimal("5.25"));
      return new Invoice(day.plusDays(termDays), items, items.stream().reduce(BigDecimal.ZERO, BigDecimal::add));
    }
  }

  @RestController
  record Invoices(Billing billing) {
    @GetMapping("/invoices/{day}")
    ResponseEntity<Invoice> show(@PathVariable LocalDate day) {
      return ResponseEntity.ok(billing.invoice(day));
    }
  }

  @Bean
  Filter entityTags() {
    return new ShallowEtagHeaderFilter();
  }

  public static void main(String[] args) throws Exception {
    FirstResponse.print(B.class, "/invoices/2020-02-10");
  }
}
