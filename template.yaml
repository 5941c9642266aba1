AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Resources:
  Table:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: p, AttributeType: S}
        - {AttributeName: "n", AttributeType: S}
        - {AttributeName: l, AttributeType: S}
        - {AttributeName: d, AttributeType: "N"}
      KeySchema:
        - {AttributeName: p, KeyType: HASH}
        - {AttributeName: "n", KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due
          KeySchema:
            - {AttributeName: l, KeyType: HASH}
            - {AttributeName: d, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
