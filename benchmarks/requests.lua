-- Sends each line of a file as a POST body, once, and counts the replies that are not 200.
local requests, threads = {}, {}
sent, failed, lines = 0, 0, 0

function setup(thread) table.insert(threads, thread) end

function init(args)
  for body in io.lines(args[1]) do
    lines = lines + 1
    requests[lines] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end

function request()
  sent = sent + 1
  return requests[(sent - 1) % lines + 1]
end

function response(status)
  if status ~= 200 then failed = failed + 1 end
end

function done(summary, latency)
  local errors, thread = summary.errors, threads[1]
  io.write(string.format(
    '{"requests": %d, "seconds": %f, "p99_ms": %f, "sent": %d, "failed": %d}\n',
    summary.requests, summary.duration / 1e6, latency:percentile(99) / 1e3, thread:get("sent"),
    thread:get("failed") + errors.connect + errors.read + errors.write + errors.timeout))
end
