import { describe, expect, it } from 'vitest'
import { createApp } from '../src/app.js'
import { Limiter } from '../src/limit.js'

const as = (key: string) => ({ url: '/orders', headers: { 'x-api-key': key } })

describe('orders', () => {
  it('are listed for the key that placed them', async () => {
    const app = createApp(() => 0)
    const placed = [
      { item: 'pen', quantity: 2 },
      { item: 'ink', quantity: 1 },
    ]
    for (const payload of placed) {
      expect((await app.inject({ ...as('alpha'), method: 'POST', payload })).statusCode).toBe(201)
    }
    expect((await app.inject(as('alpha'))).json()).toEqual(placed)
    expect((await app.inject(as('beta'))).json()).toEqual([])
  })

  it.each([{ item: '', quantity: 1 }, { item: 'pen', quantity: 0 }, { item: 'pen' }])('are refused like %j', async (payload) => {
    expect((await createApp(() => 0).inject({ ...as('alpha'), method: 'POST', payload })).statusCode).toBe(400)
  })

  it('need a key', async () => {
    expect((await createApp(() => 0).inject('/orders')).statusCode).toBe(401)
  })
})

describe('the limiter', () => {
  it('forgets keys whose window has ended', () => {
    let now = 0
    const limiter = new Limiter(1, 10, () => now)
    limiter.allow('alpha')
    now = 5
    limiter.allow('beta')
    now = 10
    limiter.allow('gamma')
    expect(limiter.keys).toBe(2)
  })
})
