"""What is built on an analysis: valid sizes, liveness and costs. Each is a client of its public interface."""
