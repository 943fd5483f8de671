package a;

import common.FirstResponse;
import java.util.Map;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** One controller, which answers with a map. */
@SpringBootApplication
@RestController
public class A {
  @GetMapping("/sum")
  Map<String, Integer> sum(@RequestParam int left, @RequestParam int right) {
    return Map.of("total", left + right);
  }

  public static void main(String[] args) throws Exception {
    FirstResponse.print(A.class, "/sum?left=20&right=22");
  }
}
