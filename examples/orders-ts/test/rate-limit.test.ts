import { describe, expect, it } from 'vitest'
import { createApp } from '../src/app.js'

function service() {
  let now = 1_000_000
  const app = createApp(() => now)
  const request = (key: string) => app.inject({ url: '/orders', headers: { 'x-api-key': key } })
  return {
    request,
    requests: (key: string, n: number) => Promise.all(Array.from({ length: n }, () => request(key))),
    wait: (ms: number) => (now += ms),
  }
}

describe('the rate limit', () => {
  it('allows the hundredth [scenario: rate-limit/The hundredth request is allowed]', async () => {
    const s = service()
    await s.requests('alpha', 99)
    expect((await s.request('alpha')).statusCode).toBe(200)
  })

  it('refuses the next [scenario: rate-limit/The next is refused]', async () => {
    const s = service()
    await s.requests('alpha', 100)
    s.wait(20_000)
    const response = await s.request('alpha')
    expect(response.statusCode).toBe(429)
    expect(response.headers['retry-after']).toBe('40')
  })

  it('counts each key [scenario: rate-limit/Another key is unaffected]', async () => {
    const s = service()
    await s.requests('alpha', 100)
    expect((await s.request('beta')).statusCode).toBe(200)
  })

  it('counts a burst [scenario: rate-limit/Requests that arrive together]', async () => {
    const statuses = (await service().requests('alpha', 150)).map((response) => response.statusCode)
    expect(statuses.filter((status) => status === 200)).toHaveLength(100)
    expect(statuses.filter((status) => status === 429)).toHaveLength(50)
  })

  it('holds to the end [scenario: rate-limit/Still limited just before the end]', async () => {
    const s = service()
    await s.requests('alpha', 100)
    s.wait(59_999)
    const response = await s.request('alpha')
    expect(response.statusCode).toBe(429)
    expect(response.headers['retry-after']).toBe('1')
  })

  it('opens again [scenario: rate-limit/Allowed again at the end]', async () => {
    const s = service()
    await s.requests('alpha', 100)
    s.wait(60_000)
    expect((await s.request('alpha')).statusCode).toBe(200)
  })
})
